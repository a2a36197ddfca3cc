# Reference values in test_censoring.py, from: Rscript survival_oracles.R
library(survival)
i <- 0:239
risk <- (1 + (i * 37) %% 49) / 50
end <- (1 + (i * 53) %% 97) * (1.1 - risk) + i / 1000
left <- 1.5 + (i * 29) %% 71
time <- ceiling(pmin(end, left))
event <- end <= left
options(digits = 10)
print(1 - summary(survfit(Surv(time, event) ~ 1), times = c(10, 30, 31))$surv)
print(coef(coxph(Surv(time, event) ~ risk + I(i %% 3), ties = "breslow")))
print(rttright(Surv(time, event) ~ 1, times = 29.5, renorm = FALSE)[1:8])
