@schedspec
Feature: The default choice among nodes that fit
  Source: Scheduling plugins https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins

  Background:
    Given a node "busy" labelled "zone=east"
    And pod "tenant" labelled "app=db" runs on "busy" with 2 cpu and 16Gi memory

  @id:FW-SCORE-1
  Scenario: The less allocated node wins
    Given a node "idle"
    When pod "p" asks for 1 cpu and 8Gi memory
    Then pod "p" is bound to "idle"

  @id:FW-SCORE-2
  Scenario: A PreferNoSchedule taint outweighs being idle
    Given a node "idle" tainted "old:PreferNoSchedule"
    When pod "p" asks for 1 cpu and 8Gi memory
    Then pod "p" is bound to "busy"

  @id:FW-SCORE-3
  Scenario: Preferred node affinity outweighs being idle
    Given a node "idle" labelled "zone=west"
    When pod "p" asks for 1 cpu and 8Gi memory:
      """
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: zone, operator: In, values: [east]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [west]}]}}
      """
    Then pod "p" is bound to "busy"

  @id:FW-SCORE-4
  Scenario: Preferred pod affinity outweighs being idle
    Given a node "idle" labelled "zone=west"
    When pod "p" asks for 1 cpu and 8Gi memory:
      """
      spec:
        affinity:
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
      """
    Then pod "p" is bound to "busy"

  @id:FW-SCORE-5
  Scenario: Preferred anti-affinity outweighs being idle
    Given a node "idle" labelled "zone=west"
    And pod "rival" labelled "app=web" runs on "idle" with nothing
    When pod "p" asks for 1 cpu and 8Gi memory:
      """
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}
      """
    Then pod "p" is bound to "busy"

  @id:FW-SCORE-6
  Scenario: A soft spread constraint outweighs being idle
    Given a node "idle" labelled "zone=west"
    And pod "sibling" labelled "app=web" runs on "idle" with nothing
    When pod "p" labelled "app=web" asks for 1 cpu and 8Gi memory:
      """
      spec:
        topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
      """
    Then pod "p" is bound to "busy"
