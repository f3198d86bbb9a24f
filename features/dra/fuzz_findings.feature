@schedspec @needs:dra
Feature: What fuzzing found in DRA

  @id:DRA-FUZZ-1
  Scenario: A claim that a finished pod once used is left in peace with its next pod
    Source: docs/faults/kubernetes-finished-pod-loop.md, and KEP-4381 on releasing the claims of pods that are done,
    https://github.com/kubernetes/enhancements/tree/master/keps/sig-node/4381-dra-structured-parameters

    Given a node "worker"
    And a device class "gpu"
    And node "worker" has 1 device
    And a claim "shared" for 1 "gpu" device
    And pod "first" runs with claim "shared"
    When pod "first" finishes
    And pod "second" asks for claim "shared"
    Then pod "second" is bound
    And claim "shared" is reserved for "second"
    When 1 second passes
    Then claim "shared" is untouched
