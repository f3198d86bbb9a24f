# How the fuzzer recognises a known issue: by one of its symptoms, under all of these circumstances
# (verify/circumstances.py). A signature counts only on the releases that its issue lists.

- issue: koordinator-allocate-once-race
  symptoms: [allocate-once-reused]
  given: [burst, affinity]

- issue: koordinator-aligned-overflow
  symptoms: [node-overdrawn, card-overdrawn]
  given: [spill]

- issue: koordinator-host-port
  symptoms: [host-port-twice]
  given: [former owner]

- issue: koordinator-host-port
  symptoms: [host-port-twice]
  given: [reservation]

- issue: koordinator-reserved-card
  symptoms: [card-overdrawn]
  given: [owner of cards]

- issue: kubernetes-toleration-effect
  symptoms: [wrongly-evicted]

- issue: kubernetes-141829
  symptoms: [wrongly-refused]
  given: [all, two nodes]
  seen: asks for all devices, but resource pool

- issue: kubernetes-finished-pod-loop
  symptoms: [wrongly-reserved]
