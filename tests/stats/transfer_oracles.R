# The reference values in test_transfer_oracles.py: Rscript tests/stats/transfer_oracles.R
suppressMessages({library(pROC); library(metafor); library(splines)})
options(digits = 10)
i <- 0:239
patient <- i %/% 3
risk <- (1 + (i * 37) %% 49) / 50
y <- as.integer((patient * 29 + i %% 2 * 11) %% 100 < 15 + 60 * risk)
other <- round(4 * risk) + (i * 7) %% 5
score <- qlogis(risk)

pooled <- rma(c(-1.3, -0.2, 0.4, 2.5), sei = c(0.15, 0.2, 0.18, 0.4), method = "PM", test = "t",
              control = list(tol = 1e-12))
print(unlist(unclass(predict(pooled, pi.type = "Riley"))[c("pred", "ci.lb", "ci.ub", "pi.lb", "pi.ub")]))
print(c(tau = sqrt(pooled$tau2), p = rma(c(0.1, 0.5, 0.2), sei = c(0.1, 0.2, 0.15))$QEp))

curve <- function(s, rows = TRUE) roc(y[rows], s[rows], direction = "<", quiet = TRUE)
test <- roc.test(curve(risk), curve(other), method = "delong")
print(c(difference = -diff(unname(test$estimate)), test$conf.int, p = test$p.value))

sites <- sapply(0:3, function(k) { own <- curve(risk, i %/% 60 == k); c(auc(own), sqrt(var(own))) })
fit <- rma(qlogis(sites[1, ]), sei = sites[2, ] / (sites[1, ] * (1 - sites[1, ])), method = "PM", test = "t")
print(plogis(unlist(unclass(predict(fit, pi.type = "Riley"))[c("pred", "pi.lb", "pi.ub")])))

clustered <- function(fit) {
  x <- model.matrix(fit)
  vcov(fit) %*% crossprod(rowsum(x * (y - fitted(fit)), patient)) %*% vcov(fit) * 80 / 79
}
exact <- glm.control(epsilon = 1e-14)
ratio <- glm(y ~ 1, offset = log(risk), family = poisson, control = exact)
print(exp(coef(ratio) + c(0, -1, 1) * qnorm(0.975) * sqrt(c(clustered(ratio)))))

knots <- quantile(score, c(0.1, 0.5, 0.9))
basis <- ns(score, knots = knots[2], Boundary.knots = knots[-2])
smooth <- glm(y ~ basis, family = binomial, control = exact)
at <- cbind(1, predict(basis, qlogis(c(0.02, 0.02 + 0.96 * 30 / 79, 0.98))))
margin <- qnorm(0.975) * sqrt(diag(at %*% clustered(smooth) %*% t(at)))
print(plogis(c(at %*% coef(smooth)) + outer(margin, c(0, -1, 1))))

print(coef(glm(y ~ I(3 * score), family = binomial, control = exact)))
print(coef(glm(y ~ 1, offset = 0.5 * score + 1, family = binomial, control = exact)))
