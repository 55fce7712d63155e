"""Forests, bagging and boosting."""

from sklearn import datasets, ensemble, model_selection

x, y = datasets.make_classification(1_500, 8, random_state=0)
for model in (
    ensemble.RandomForestClassifier(10, max_depth=4, n_jobs=-1, random_state=0),
    ensemble.BaggingClassifier(n_estimators=4, max_features=0.5, random_state=0),
    ensemble.HistGradientBoostingClassifier(max_iter=10, random_state=0),
):
    print(model_selection.cross_val_score(model, x, y, cv=2, n_jobs=2).round(2))
print((ensemble.IsolationForest(n_estimators=20, random_state=0).fit_predict(x) < 0).sum())
