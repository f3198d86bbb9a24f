@schedspec @exclusive
Feature: Changes that wake a rejected pod
  Source: KEP-4247 https://kep.k8s.io/4247

  @id:FW-WAKE-1
  Scenario: A new node wakes a pod that had no room
    Given a node "small" with 1 cpu
    When pod "p" asks for 2 cpu
    Then pod "p" stays pending with "Insufficient cpu"
    When a node "large" with 2 cpu is added
    Then pod "p" is bound to "large"

  @id:FW-WAKE-2
  Scenario: A deleted pod wakes one that needs its host port
    Given a node "worker"
    And pod "a" with host port 8080 runs with nothing
    When pod "b" with host port 8080 asks for nothing
    Then pod "b" stays pending with "didn't have free ports"
    When pod "a" is deleted
    Then pod "b" is bound

  @id:FW-WAKE-3
  Scenario: Removing a taint wakes a pod that did not tolerate it
    Given a node "worker" tainted "repair:NoSchedule"
    When pod "p" asks for nothing
    Then pod "p" stays pending with "untolerated taint"
    When node "worker" becomes untainted
    Then pod "p" is bound

  @id:FW-WAKE-4
  Scenario: Uncordoning a node wakes a pod
    Given a node "worker" cordoned
    When pod "p" asks for nothing
    Then pod "p" stays pending with "were unschedulable"
    When node "worker" becomes uncordoned
    Then pod "p" is bound

  @id:FW-WAKE-5
  Scenario: A new label wakes a pod that selects it
    Given a node "worker"
    When pod "p" selecting nodes "disk=ssd" asks for nothing
    Then pod "p" stays pending with "didn't match Pod's node affinity/selector"
    When node "worker" becomes labelled "disk=ssd"
    Then pod "p" is bound

  @id:FW-WAKE-6 @since:1.36
  Scenario: Deleting the emptiest domain wakes a pod that would have passed the skew
    Given a node "east" labelled "zone=east"
    And a node "west" with 1 cpu labelled "zone=west"
    And pod "first" labelled "app=web" runs on "east" with nothing
    When pod "second" labelled "app=web" asks for 2 cpu:
      """
      spec:
        topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      """
    Then pod "second" stays pending with "didn't match pod topology spread constraints"
    When node "west" is deleted
    Then pod "second" is bound

  @id:FW-SAFETY-1
  Scenario: A preemptor that needs one victim's host port is bound once its last victim has gone
    Given a node "worker" with 8 cpu
    And pod "holder" with priority 2 with host port 80 runs with 4 cpu
    And pod "other" with priority 1 runs with 4 cpu
    When pod "high" with priority 3 with host port 80 asks for 8 cpu
    Then pod "holder" is preempted
    And pod "other" is preempted
    And pod "high" is bound
