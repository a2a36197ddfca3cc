# The reference values in test_oracles.py: Rscript tests/stats/oracles.R
suppressMessages({library(pROC); library(rms)})
options(digits = 10)
i <- 0:239
patient <- i %/% 3
risk <- (1 + (i * 37) %% 49) / 50
y <- as.integer((patient * 29 + i %% 2 * 11) %% 100 < 15 + 60 * risk)

curve <- roc(y, risk, direction = "<", quiet = TRUE)
print(c(auc = auc(curve), delong_se = sqrt(var(curve))))
print(val.prob(risk, y, pl = FALSE)[c("Brier", "Slope")])
fit <- lrm(y ~ qlogis(risk), x = TRUE, y = TRUE)
print(c(slope_se = sqrt(vcov(robcov(fit))[2, 2]), by_patient = sqrt(vcov(robcov(fit, patient))[2, 2])))
print(coef(glm(y ~ 1, offset = qlogis(risk), family = binomial)))
print(prop.test(sum(y & risk >= 0.5), sum(y), correct = FALSE)$conf.int)
print(p.adjust(c(0.01, 0.04, 0.03, 0.005, 0.6), "holm"))
print(sapply(0:4, function(k) auc(roc(y[i %% 5 == k], risk[i %% 5 == k], direction = "<", quiet = TRUE))))
