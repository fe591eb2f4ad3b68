import rshap_widget as rs

study = rs.studies.credit()
model, X = study.model, study.data  # put your own fitted model and its DataFrame here
words = study.features  # optional, such as {"duration": rs.Feature("Loan length", unit="months")}
goal = rs.prediction >= 0.74
explainer = rs.Explainer(model, X, goal=goal, outcomes=("approved", "declined"), features=words)

ruth = X.loc[[64]]  # an applicant who was declined
changes = [rs.Change("duration", "down"), rs.Change("savings", "up")]
print("Why?", explainer(ruth, goal).summary())  # compared with those who met the goal
print("What would change it?", explainer.plan(ruth, changes).summary())
