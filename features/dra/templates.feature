@schedspec @needs:dra
Feature: Claims from templates, and pods that wait for their claims
  Source: KEP-4381 https://kep.k8s.io/4381

  Background:
    Given a node "worker"
    And a device class "gpu" for driver "gpu.example.com"
    And node "worker" has 2 devices

  @id:DRA-TEMPLATE-1
  Scenario: Each pod gets a claim of its own, which it owns
    Given a claim template "t" for 1 "gpu" device:
      """
      spec: {metadata: {labels: {team: vision}}}
      """
    And pod "a" runs with a claim from "t"
    When pod "b" asks for a claim from "t"
    Then claim "b/t" is allocated "d1"
    And claim "b/t" has:
      """
      metadata:
        labels: {team: vision}
        annotations: {resource.kubernetes.io/pod-claim-name: t}
        ownerReferences: [{kind: Pod, name: b, controller: true}]
      """

  @id:DRA-TEMPLATE-2
  Scenario: A generated claim goes with its pod
    Given a claim template "t" for 1 "gpu" device
    And pod "p" runs with a claim from "t"
    When pod "p" is deleted
    Then claim "p/t" is gone

  @id:DRA-TEMPLATE-3
  Scenario: A generated claim goes when its pod finishes
    Given a claim template "t" for 1 "gpu" device
    And pod "p" runs with a claim from "t"
    When pod "p" finishes
    Then claim "p/t" is gone

  @id:DRA-TEMPLATE-4
  Scenario: A pod is held until its template exists
    When pod "p" asks for a claim from "t"
    Then pod "p" is held
    When a claim template "t" for 1 "gpu" device is added
    Then pod "p" is bound

  @id:DRA-TEMPLATE-5
  Scenario: A pod is held until all of its claims are generated
    Given a claim template "first" for 1 "gpu" device
    When pod "p" asks for a claim from "first" and a claim from "second"
    Then pod "p" is held
    When a claim template "second" for 1 "gpu" device is added
    Then pod "p" is bound
    And claim "p/second" is allocated "d1"

  @id:DRA-TEMPLATE-6
  Scenario: A pod is held while its claim is being deleted
    Given a claim "c" for 1 "gpu" device:
      """
      metadata: {finalizers: [example.com/keep]}
      """
    And claim "c" is deleted
    When pod "p" asks for claim "c"
    Then pod "p" is held
    When claim "c" is patched:
      """
      metadata: {finalizers: null}
      """
    And a claim "c" for 1 "gpu" device is added
    Then pod "p" is bound

  @id:DRA-TEMPLATE-7
  Scenario: A pod is held while its status names a generated claim that is not its own
    Given a claim "foreign" for 1 "gpu" device
    And pod "p" asks for a claim from "t"
    When pod "p" is patched:
      """
      status: {resourceClaimStatuses: [{name: t, resourceClaimName: foreign}]}
      """
    Then pod "p" is held
    And claim "foreign" is untouched

  @id:DRA-TEMPLATE-8
  Scenario: A generated claim that is already allocated is reserved as it is
    Given a claim template "t" for 1 "gpu" device
    And pod "p" asks for a claim from "t":
      """
      spec: {schedulingGates: [{name: example.com/wait}]}
      """
    And claim "p/t" was allocated "d1" on "worker"
    When pod "p" is patched:
      """
      spec: {schedulingGates: null}
      """
    Then pod "p" is bound
    And claim "p/t" is reserved for "p"
    And claim "p/t" is allocated "d1"

  @id:DRA-TEMPLATE-9
  Scenario: A status entry with no claim name means that no claim is needed
    Given pod "p" asks for a claim from "t"
    When pod "p" is patched:
      """
      status: {resourceClaimStatuses: [{name: t}]}
      """
    Then pod "p" is bound
    And there are 0 claims
