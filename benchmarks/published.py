"""Accuracies in percent as the papers report them, under our names. A dash is a figure that we lack."""

# Priyadharshini and Saravana Kumar, tables 3.a and 3.1.a.
BY_SPLIT = {  # the training rows themselves, then 50, 70 and 80% for training
    "naive-bayes": (51.28, 59.67, 58.09, 56.04),
    "genetic": (91.81, 89.91, 84.26, 87.03),
    "c45": (76.55, 70.8, 75.0, 74.73),
}
BY_IMPUTER = {  # genetic, C4.5, naive Bayes
    "case-deletion": (80.23, 75.3, 63.6),
    "zero": ("-", "-", "-"),
    "mean": (73.01, 76.33, 66.59),
    "boosted-knn": (90.6, 85.3, 79.6),
}

# "Research on massive ECG data in XGBoost", table 5: without SMOTE, and with it.
WITH_AND_WITHOUT_SMOTE = {
    "Ecoli": {
        "xgboost": (87.81, 88.05),
        "svm": (78.29, 74.95),
        "c45": (83.49, 87.28),
        "naive-bayes": (87.46, 88.85),
        "logistic": (86.24, 87.67),
        "random-forest": (87.46, 91.98),
    },
    "SPECTF": {
        "xgboost": (78.24, 86.07),
        "svm": (79.4, 75.78),
        "c45": (74.91, 80.43),
        "naive-bayes": (68.54, 75.16),
        "logistic": (79.4, 76.4),
        "random-forest": (80.9, 86.65),
    },
}

# The SMOTE, Lasso and elimination paper, sections 3.3 and 4.2.
AFTER_SMOTE_AND_SELECTION = {
    "random-forest": 98.68,
    "svm-linear": 96.79,
    "svm-rbf": 78.94,
    "svm-poly": 63.0,
    "logistic": 94.54,
    "knn": 94.06,
}
ABLATION = {
    "forest alone": 73.89,
    "SMOTE, Lasso, forest": "-",
    "SMOTE, elimination, forest": "-",
    "SMOTE, Lasso, elimination, forest": 98.68,
    "PCA, SVM": 70.89,
    "mutual information, forest": 77.02,
}

# "Multiclass classification of cardiac arrhythmia using improved feature selection and SVM invariants",
# tables 1 to 3.
SHARES = (0.5, 0.6, 0.7, 0.8, 0.9)
BY_SCHEME = {
    "svm-poly": (73.45, 74.59, 77.2, 81.11, 92.07),
    "svm-poly-ova": (60.18, 60.22, 67.65, 72.22, 80.0),
    "svm-poly-ecoc": (69.91, 71.82, 76.47, 77.78, 88.89),
}
WITH_AND_WITHOUT_WRAPPER = {
    "svm-poly": (81.11, 64.4),
    "svm-linear": ("-", "-"),
    "svm-rbf": ("-", "-"),
    "svm-puk": ("-", "-"),
    "twin-svm": (49.74, "-"),
    "kernel-naive-bayes": (77.78, 75.5),
    "mlp": (78.0, 73.0),
    "random-forest": (80.0, 72.22),
    "knn": (77.78, 62.22),
}
BY_SELECTOR = {
    "pca": (76.67, 79),
    "information-gain": (68.89, 23),
    "correlation": (60.0, 91),
    "boruta": (81.11, 94),
}
