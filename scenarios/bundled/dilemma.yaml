description: A Q-learner finds its best reply to tit-for-tat in the prisoner's dilemma
game: {type: prisoners_dilemma, rounds: 200}
agents:
  a: {type: q_learner, epsilon: 0.3}
  b: {type: tit_for_tat}
learners:
  - {type: q_learning, lr: 0.5, discount: 0.9}
train: {iterations: 50, replicas: 16}
evaluate: {episodes: 1000, matches: 2}
