description: Two LSTMs learn to split beverages by talk alone, with proposals hidden
game: {type: negotiation, items: 3, utterance_size: 3, turns: 5}
channels:
  proposal: {open: false}
reward_sharing: 1.0
agents:
  default: {type: reinforce_lstm, width: 48}
learners:
  - type: reinforce
train: {iterations: 2500, batch: 512}
