# Arguments: a file of doubles (Y, by column) and n. For each of several tolerances, prints the
# seconds for one median, and the median.
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
Y <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), n)
calls <- max(1, 100000 %/% n)
for (tolerance in 10^-(4:10)) {
  solve <- function() pcaPP::l1median_NLM(Y, tol = tolerance, m.init = colMeans(Y))$par
  seconds <- replicate(7, {
    start <- Sys.time()
    for (i in seq_len(calls)) solve()
    as.numeric(Sys.time() - start, units = "secs") / calls
  })
  cat(sprintf("%.17g", c(median(seconds), solve())), "\n")
}
