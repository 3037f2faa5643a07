"""Neural agents and REINFORCE.

`agents` and `learner` hold the options and do not import torch. Everything else here does, and
is imported when a policy is built.
"""
