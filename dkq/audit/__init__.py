"""The paper's claims and the experiments that test them. The library never imports this."""
