@schedspec
Feature: Default spread, and tolerations that compare

  Rule: The pods of a Service are spread over nodes and zones
    Source: Built-in default constraints https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/#internal-default-constraints

    @id:FW-DEFAULTSPREAD-1
    Scenario Outline: A Service outweighs a little more free room
      Given these objects:
        """
        {kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: web}}}
        """
      And a node "roomy" with 100 cpu
      And a node "busier" with 100 cpu
      And pod "tenant" runs on "busier" with 20 cpu
      And pod "first" labelled "app=<app>" runs on "roomy" with nothing
      When pod "second" labelled "app=<app>" asks for nothing
      Then pod "second" is bound to "<winner>"

      Examples:
        | app   | winner |
        | web   | busier |
        | batch | roomy  |

    @id:FW-DEFAULTSPREAD-2
    Scenario Outline: A pod weighs more where more zones have a node that fits
      Given a node "crowded" with 100 cpu and 100Gi memory labelled "zone=a"
      And a node "busy" with 100 cpu and 100Gi memory labelled "zone=b"
      And a node "spare" with 100 cpu and 100Gi memory labelled "zone=c"
      And pod "tenant" runs on "busy" with 28 cpu and 28Gi memory
      And pod "hog" runs on "spare" with <hog> cpu and 90Gi memory
      And pod "first" labelled "app=web" runs on "crowded" with nothing
      When pod "second" labelled "app=web" asks for 1 cpu and 1Gi memory:
        """
        spec:
          topologySpreadConstraints:
          - {topologyKey: zone, maxSkew: 10, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
        """
      Then pod "second" is bound to "<winner>"

      Examples:
        | name        | hog | winner  |
        | three-zones | 90  | busy    |
        | two-zones   | 100 | crowded |

    @id:FW-DEFAULTSPREAD-3
    Scenario: A deleted Service spreads nothing
      Given a namespace "default"
      And a node "roomy" with 100 cpu
      And a node "busier" with 100 cpu
      And pod "tenant" runs on "busier" with 20 cpu
      And these objects:
        """
        {kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: web}}}
        """
      And pod "first" labelled "app=web" runs on "roomy" with nothing
      When service "web" is deleted
      And pod "second" labelled "app=web" asks for nothing
      Then pod "second" is bound to "roomy"

    @id:FW-DEFAULTSPREAD-4
    Scenario: A pod's own constraints replace the default ones
      Given a namespace "default"
      And these objects:
        """
        {kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: web}}}
        """
      And a node "a"
      When pod "p" labelled "app=web" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - {topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        """
      Then pod "p" stays pending with "missing required label"

  Rule: Gt and Lt compare a taint's value as a number
    Source: Taints and tolerations https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/

    @id:FW-COMPARE-1 @needs:toleration-comparisons
    Scenario Outline: The taint's value must be beyond the toleration's
      Given a node "a" tainted "sla=<value>:NoSchedule"
      When pod "p" asks for nothing:
        """
        spec: {tolerations: [{key: sla, operator: <operator>, value: "900"}]}
        """
      Then pod "p" <outcome>

      Examples:
        | name         | operator | value | outcome                                |
        | greater      | Gt       | 1000  | is bound                               |
        | equal        | Gt       | 900   | stays pending with "untolerated taint" |
        | less         | Lt       | 85    | is bound                               |
        | leading-zero | Lt       | 085   | stays pending with "untolerated taint" |
