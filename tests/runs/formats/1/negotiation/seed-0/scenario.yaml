description: Two LSTMs learn to split beverages by talk alone, with proposals hidden
game:
  type: negotiation
  max_steps: null
  items: 3
  utterance_size: 3
  turns: 5
  first_mover: random
channels:
  proposal:
    open: false
    noise: 0.0
    cost: 0.0
    scramble: false
  utterance:
    open: true
    noise: 0.0
    cost: 0.0
    scramble: false
observations: {}
reward_sharing: 1.0
agents:
  default:
    type: reinforce_lstm
    width: 4
    talk_noise: 0.1
    action_noise: 3.0
    scale_inputs: true
    device: auto
learners:
- type: reinforce
  seats: null
  lr:
    start: 0.003
    end: 0.0
    over: 1.0
    shape: linear
  lr_drop: null
  discount: null
  baseline: null
  smoothing: 0.7
  critic_width: 4
  standardise: true
  entropy:
    start: 0.3
    end: 0.0
    over: 1.0
    shape: linear
  barrier: 0.0
  signalling:
    pairs: 2.0
    whiten: 1.0
    entropy: 0.0
    spread: 0.0
  mask_unused: true
  clip: 1.0
train:
  iterations: 3
  batch: 8
  replicas: 1
  horizon: 3
evaluate:
  episodes: 20
  matches: 1
tournament: null
threads: 1
