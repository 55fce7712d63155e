"""A random search on a bundled data set."""

from sklearn import datasets, inspection, model_selection, pipeline, preprocessing, svm

x, y = datasets.load_wine(return_X_y=True)
model = pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC())
search = model_selection.RandomizedSearchCV(
    model, {"svc__C": [0.01, 0.1, 1, 10]}, n_iter=4, random_state=0
).fit(x, y)
print(
    search.best_params_,
    round(search.best_score_, 6),
    inspection.permutation_importance(search, x, y, n_repeats=2, random_state=0)
    .importances_mean.max()
    .round(5),
)
