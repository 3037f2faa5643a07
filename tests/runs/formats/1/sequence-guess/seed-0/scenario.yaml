description: Two networks invent a language for 27 secret sequences, in seconds
game:
  type: sequence_guess
  max_steps: null
  target_length: 3
  target_alphabet: 3
  utterance_length: 3
  utterance_alphabet: 3
  turns: 5
channels:
  utterance:
    open: true
    noise: 0.0
    cost: 0.0
    scramble: false
observations: {}
reward_sharing: 0.0
agents:
  default:
    type: reinforce_mlp
    width: 4
    talk_noise: 0.1
    action_noise: null
    scale_inputs: true
    device: auto
    layers: 1
    layer_norm: true
  guesser:
    type: encoder_decoder
    width: 4
    talk_noise: 0.1
    action_noise: null
    scale_inputs: true
    device: auto
    memory: false
learners:
- type: reinforce
  seats: null
  lr: 0.004
  lr_drop: null
  discount: null
  baseline: null
  smoothing: 0.7
  critic_width: 48
  standardise: true
  entropy: 0.0
  barrier:
    start: 0.07
    end: 0.025
    over: 1.0
    shape: linear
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
