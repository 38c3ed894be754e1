        inclde "x.inc"
