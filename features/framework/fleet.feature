@schedspec
Feature: Among many nodes, pods that differ in one respect are judged apart
  Source: Scheduling framework https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/

  Background:
    Given a node "n1" with 1 cpu
    And a node "n2" with 1 cpu
    And a node "n3" with 1 cpu
    And a node "n4" with 1 cpu
    And a node "n5" with 1 cpu
    And a node "n6" with 1 cpu
    And a node "n7" with 1 cpu
    And a node "n8" with 1 cpu
    And a node "large" with 64 cpu

  @id:FW-TAINT-4
  Scenario: A pod does not inherit the toleration of the pod before it
    Given node "large" becomes tainted "team=vision:NoSchedule"
    And pod "a" tolerating "team=vision" runs with 2 cpu
    When pod "b" asks for 2 cpu
    Then pod "b" stays pending with "untolerated taint"

  @id:FW-PORT-3
  Scenario: A pod is not refused for the port of the pod before it
    Given pod "a" with host port 8080 runs with 2 cpu
    When pod "b" with host port 8080 asks for 2 cpu
    Then pod "b" stays pending with "didn't have free ports"
    When pod "c" with host port 8081 asks for 2 cpu
    Then pod "c" is bound to "large"
