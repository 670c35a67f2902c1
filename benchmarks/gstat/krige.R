# Kriges the column v of SAMPLES at the rows of TARGETS, and writes one prediction a line.
# Usage: Rscript krige.R FORMULA SAMPLES.csv TARGETS.csv OUT [SAMPLES.csv TARGETS.csv OUT ...]
suppressMessages(library(gstat))

arguments <- commandArgs(trailingOnly = TRUE)
formula <- as.formula(arguments[1])
jobs <- matrix(arguments[-1], nrow = 3)

for (job in seq_len(ncol(jobs))) {
  samples <- read.csv(jobs[1, job])
  samples <- samples[!duplicated(round(samples[c("x", "y")])), ]
  empirical <- variogram(formula, ~ x + y, samples)
  # The best fit among the usual families, or gstat's first guess where none converges.
  model <- suppressWarnings(fit.variogram(empirical, vgm(c("Sph", "Exp", "Mat"))))
  if (any(model$range < 0) || sum(model$psill) <= 0) {
    model <- vgm(max(empirical$gamma), "Exp", max(empirical$dist) / 3, 0)
  }
  kriged <- krige(formula, ~ x + y, samples, read.csv(jobs[2, job]), model, debug.level = 0)
  writeLines(format(kriged$var1.pred, digits = 10), jobs[3, job])
}
