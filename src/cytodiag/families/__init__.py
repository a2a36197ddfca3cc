"""The kinds of classifier. Each file is one family; docs/adding-a-classifier.md has the recipe."""

from cytodiag.families import (
    baseline,
    boosting,
    c45,
    cox,
    forest,
    knn,
    logistic,
    mlp,
    nb_discrete,
    nb_gaussian,
    nb_kde,
    points,
    rbfn,
    svm,
    svm_kmeans,
)

FAMILIES = {
    module.FAMILY.name: module.FAMILY
    for module in (
        nb_gaussian,
        nb_kde,
        nb_discrete,
        knn,
        mlp,
        rbfn,
        svm,
        svm_kmeans,
        c45,
        logistic,
        points,
        cox,
        forest,
        boosting,
        baseline,
    )
}
