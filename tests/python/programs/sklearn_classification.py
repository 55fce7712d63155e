"""Predicting returns with a pipeline."""

from shop import orders
from sklearn import compose, linear_model, metrics, model_selection, pipeline, preprocessing

df = orders()
columns = compose.make_column_transformer(
    (preprocessing.StandardScaler(), ["cents", "units"]),
    (preprocessing.OneHotEncoder(), ["region"]),
)
model = pipeline.make_pipeline(columns, linear_model.LogisticRegression())
train, test = model_selection.train_test_split(df, random_state=0, stratify=df.returned)
scores = model.fit(train, train.returned).predict_proba(test)[:, 1]
print(
    round(metrics.roc_auc_score(test.returned, scores), 4),
    metrics.confusion_matrix(test.returned, scores > 0.3),
)
