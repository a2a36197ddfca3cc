"""Reference values in test_censoring.py, from: pip install scikit-survival lifelines dcurves"""

import numpy as np
import pandas as pd
from dcurves import dca
from lifelines import KaplanMeierFitter
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.util import Surv

i = np.arange(240)
risk = (1 + i * 37 % 49) / 50
end, left = (1 + i * 53 % 97) * (1.1 - risk) + i / 1000, 1.5 + i * 29 % 71
time, event = np.minimum(end, left), end <= left
y = Surv.from_arrays(event, time)

print(1 - KaplanMeierFitter().fit(np.ceil(time), event).predict([10, 30, 31]).to_numpy())
print(cumulative_dynamic_auc(y, y, risk, 30)[1], brier_score(y, y, 1 - risk, 30)[1])
table = pd.DataFrame({"event": event.astype(int), "time": time, "risk": risk})
curves = dca(table, "event", ["risk"], [0.11, 0.31, 0.51], time=30, time_to_outcome_col="time")
print(curves.groupby("model").net_benefit.apply(list).to_dict())
x = np.column_stack([risk, i % 3])
cox = CoxPHSurvivalAnalysis(alpha=2).fit(x, Surv.from_arrays(event, np.ceil(time)))
print(cox.coef_, [1 - curve(30) for curve in cox.predict_survival_function(x[:3])])
