# Render with ./run paper, which supplies KaTeX and stops on broken references.
project:
  output-dir: _manuscript
  render: [index.qmd]
  resources: [katex/]

bibliography: references.bib
link-citations: true
number-sections: true
crossref:
  sec-prefix: Chapter  # "Section" is left for the paper's own
filters: [style/manuscript.lua]

execute:
  daemon: false

format:
  html:
    theme: [default, style/manuscript.scss]
    html-math-method: {method: katex, url: katex/}
    toc: true
    toc-location: left
    grid: {body-width: 920px, margin-width: 0px}
    lightbox: auto
    toc-depth: 3
    format-links: false
    other-links: [{text: PDF, href: index.pdf, icon: file-pdf}]
    code-overflow: scroll
    fig-format: retina
    keep-md: true
  typst:
    citeproc: true
    papersize: a4
    margin: {x: 2.2cm, y: 2.4cm}
    fontsize: 10pt
    mainfont: Libertinus Serif
    toc: false
    include-before-body: style/manuscript.typ
