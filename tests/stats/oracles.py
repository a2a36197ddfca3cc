"""Reference values in test_oracles.py, from: pip install dcurves pmsampsize statsmodels"""

import numpy as np
import pandas as pd
from dcurves import dca
from pmsampsize.pmsampsize import pmsampsize
from statsmodels.api import GLM, families
from statsmodels.stats.proportion import proportion_confint

i = np.arange(240)
patient, risk = i // 3, (1 + i * 37 % 49) / 50
y = ((patient * 29 + i % 2 * 11) % 100 < 15 + 60 * risk).astype(int)

curves = dca(pd.DataFrame({"y": y, "risk": risk}), "y", ["risk"], thresholds=[0.05, 0.25, 0.5])
print(curves.groupby("model").net_benefit.apply(list).to_dict())
model = GLM(y, np.ones(240), families.Binomial(), offset=np.log(risk / (1 - risk)))
print(model.fit(cov_type="cluster", cov_kwds={"groups": patient}).conf_int())
print(proportion_confint(20, 20, method="wilson"))
for parameters, prevalence, r2 in [(24, 0.174, 0.288), (30, 0.37, 0.69), (2, 0.5, 0.3)]:
    size = pmsampsize("b", csrsquared=r2, parameters=parameters, prevalence=prevalence, noprint=1)
    print(size["sample_size"])
