# Written by `tiers init`.
policy:
  allow_implicit_invocation: false
