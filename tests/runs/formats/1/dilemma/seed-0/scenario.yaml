description: A Q-learner finds its best reply to tit-for-tat in the prisoner's dilemma
game:
  type: prisoners_dilemma
  max_steps: null
  rounds: 5
  payoffs:
    reward: -1.0
    sucker: -3.0
    temptation: 0.0
    punishment: -2.0
  talk_alphabet: 2
channels:
  talk:
    open: false
    noise: 0.0
    cost: 0.0
    scramble: false
observations: {}
reward_sharing: 0.0
agents:
  a:
    type: q_learner
    exploration: epsilon_greedy
    epsilon: 0.3
    temperature: 0.2
    initial_value: 0.0
  b:
    type: tit_for_tat
learners:
- type: q_learning
  seats: null
  lr: 0.5
  discount: 0.9
train:
  iterations: 3
  batch: 8
  replicas: 2
  horizon: 3
evaluate:
  episodes: 20
  matches: 1
tournament: null
threads: 1
