description: Classic dilemma strategies in a noisy round robin (`cheaptalk tournament`)
game:
  type: prisoners_dilemma
  rounds: 200
  payoffs: {temptation: 5, reward: 3, punishment: 1, sucker: 0}
tournament:
  repetitions: 100
  noise: 0.02
  players:
    tit_for_tat: {type: tit_for_tat}
    generous_tft: {type: generous_tit_for_tat}
    contrite_tft: {type: contrite_tit_for_tat}
    suspicious_tft: {type: suspicious_tit_for_tat}
    tit_for_two_tats: {type: tit_for_two_tats}
    win_stay_lose_shift: {type: win_stay_lose_shift}
    gradual: {type: gradual}
    grudger: {type: grudger}
    soft_majority: {type: soft_majority}
    joss: {type: joss}
    extort_2: {type: memory_one}
    always_cooperate: {type: always_cooperate}
    always_defect: {type: always_defect}
    random: {type: random}
