"""The sources of the methods, numbered in the order in which a text cites them."""

from dataclasses import dataclass, field

# A model's source is under its name.
SOURCES = {
    "auto": "Wolpert DH. Stacked generalization. Neural Netw. 1992;5:241-259.",
    "boosting": "Friedman JH. Greedy function approximation: a gradient boosting machine. "
    "Ann Stat. 2001;29:1189-1232.",
    "c45": "Quinlan JR. C4.5: Programs for Machine Learning. Morgan Kaufmann; 1993.",
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc B. 1972;34:187-220.",
    "forest": "Breiman L. Random forests. Mach Learn. 2001;45:5-32.",
    "knn": "Cover TM, Hart PE. Nearest neighbor pattern classification. IEEE Trans Inf Theory. "
    "1967;13:21-27.",
    "logistic": "le Cessie S, van Houwelingen JC. Ridge estimators in logistic regression. "
    "Appl Stat. 1992;41:191-201.",
    "mlp": "Rumelhart DE, Hinton GE, Williams RJ. Learning representations by back-propagating "
    "errors. Nature. 1986;323:533-536.",
    "nb-kde": "John GH, Langley P. Estimating continuous distributions in Bayesian classifiers. "
    "In: Uncertainty in Artificial Intelligence. 1995:338-345.",
    "rbfn": "Moody J, Darken CJ. Fast learning in networks of locally-tuned processing units. "
    "Neural Comput. 1989;1:281-294.",
    "svm": "Cortes C, Vapnik V. Support-vector networks. Mach Learn. 1995;20:273-297.",
    "svm-kmeans": "Gad W. SVM-Kmeans: support vector machine based on Kmeans clustering for "
    "breast cancer diagnosis.",
    "Bayle": "Bayle P, Bayle A, Janson L, Mackey L. Cross-validation confidence intervals for "
    "test error. Adv Neural Inf Process Syst. 2020;33:16339-16350.",
    "DeLong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. "
    "Biometrics. 1988;44:837-845.",
    "Dunn": "Dunn OJ. Multiple comparisons among means. J Am Stat Assoc. 1961;56:52-64.",
    "Graf": "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of "
    "prognostic classification schemes for survival data. Stat Med. 1999;18:2529-2545.",
    "Hansen": "Hansen PR, Lunde A, Nason JM. The model confidence set. Econometrica. "
    "2011;79:453-497.",
    "Kaplan": "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. "
    "J Am Stat Assoc. 1958;53:457-481.",
    "LeDell": "LeDell E, Petersen M, van der Laan M. Computationally efficient confidence "
    "intervals for cross-validated area under the ROC curve estimates. Electron J Stat. "
    "2015;9:1583-1607.",
    "Nadeau": "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn. "
    "2003;52:239-281.",
    "Newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Stat Med. "
    "2006;25:559-573.",
    "Ojala": "Ojala M, Garriga GC. Permutation tests for studying classifier performance. "
    "J Mach Learn Res. 2010;11:1833-1863.",
    "Paule": "Paule RC, Mandel J. Consensus values and weighting factors. J Res Natl Bur Stand. "
    "1982;87:377-385.",
    "Platt": "Platt JC. Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In: Advances in Large Margin Classifiers. MIT Press; "
    "1999:61-74.",
    "Riley": "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a "
    "multivariable prediction model: part II - binary and time-to-event outcomes. Stat Med. "
    "2019;38:1276-1296.",
    "Street": "Street WN, Wolberg WH, Mangasarian OL. Nuclear feature extraction for breast tumor "
    "diagnosis. Proc SPIE. 1993;1905:861-870.",
    "Tong": "Tong X, Feng Y, Li JJ. Neyman-Pearson classification algorithms and NP receiver "
    "operating characteristics. Sci Adv. 2018;4:eaao1659.",
    "Van Calster": "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW. "
    "Calibration: the Achilles heel of predictive analytics. BMC Med. 2019;17:230.",
    "Varma": "Varma S, Simon R. Bias in error estimation when using cross-validation for model "
    "selection. BMC Bioinformatics. 2006;7:91.",
    "Vickers": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    "prediction models. Med Decis Making. 2006;26:565-574.",
    "Wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "J Am Stat Assoc. 1927;22:209-212.",
}


@dataclass
class Citations:
    cited: list[str] = field(default_factory=list)

    def __call__(self, *keys: str) -> str:
        """Such as " [3, 4]", to follow a word. Empty for a model without a source."""
        sources = [SOURCES[key] for key in keys if key in SOURCES]
        self.cited += [source for source in sources if source not in self.cited]
        numbers = sorted(self.cited.index(source) + 1 for source in sources)
        return f" [{', '.join(map(str, numbers))}]" if numbers else ""
