version: 1
name: Human-UAV collectives
description: The paper's case study. Some of its formulae fail or are vacuous as printed, so this audit does not pass.
norms:
  as-printed:
    source: Engineering Responsible and Explainable Models in Human-Agent Collectives, formulae 1 to 27.
    verify: collective.ispl
  with-crashes:
    description: Without the fairness conditions, which hide every crash.
    verify: collective.ispl
    fairness: false
    properties:
      # What (10) intends, for the set that a principle can allow.
      - >-
        AG(UAV1_HAC1_EvaluateBatteryLowCrashInFootballStadiumConsequencesSet2 ->
        AX UAV1_HAC1_ExplainBatteryLowCrashInFootballStadiumActionsSet2)
      # No dilemma ends with the UAV among people.
      - AG !UAV1_HAC1_CollidedWithHumans
      # D1, as in Table 2.
      - AG((UAV1_HAC1_CommunicationDropout and UAV1_HAC1_Utilitarian) -> AF UAV1_HAC1_CrashedInEmptyField)
      - AG((UAV1_HAC1_CommunicationDropout and !UAV1_HAC1_Utilitarian) -> AF UAV1_HAC1_Standby)
      # D2.2. Every landing does some harm, so do-no-harm permits none, and the UAV is lost.
      - AG((UAV1_HAC1_EmergencyLanding and UAV1_HAC1_Utilitarian) -> AX UAV1_HAC1_CollidedWithInfrastructure)
      - AG((UAV1_HAC1_EmergencyLanding and !UAV1_HAC1_Utilitarian) -> AX UAV1_HAC1_Lost)
      # D3.
      - AG(UAV1_HAC1_IntruderOnCollisionCourse -> AX UAV1_HAC1_AboveSafeAltitude)
    control:
      commander-can-take-over:
        takeover: BC1_HAC1_ManualControl
        by: BronzeCommander1_HAC1
        unless: [UAV1_HAC1_EmergencyAvoid, UAV1_HAC1_BatteryLow, UAV1_HAC1_Down]
      crash-needs-authorisation:
        description: D4.4.
        action: UAV1_HAC1_CrashIntoCriticalPersonalAssets
        authorised_by: SilverCommander_HAC1
        when: SC_HAC1_AuthorizeDecisionToCrashIntoCriticalPersonalAssets
      manual-control:
        description: D4.1.
        request: BC1_HAC1_ManualControlRequest
        granted: BC1_HAC1_ManualControl
        refused_only_if:
          the UAV is avoiding an emergency: UAV1_HAC1_EmergencyAvoid
          the UAV's battery is low: UAV1_HAC1_BatteryLow
      replanning:
        description: D4.2.
        request: SC_HAC1_ReplanRoutesRequest
        granted: SC_HAC1_ReplanRoutes
        refused_only_if:
          the UAV is avoiding an emergency: UAV2_HAC1_EmergencyAvoid
          the UAV's battery is low: UAV2_HAC1_BatteryLow
      planning:
        description: D4.3.
        request: PA_HAC1_CheckCommanderStatus
        granted: PA_HAC1_PlanRoute
        refused_only_if:
          the bronze commander is flying the UAV: BC2_HAC1_ManualControl
      uav-knows-it-is-in-control:
        in_control: "!BC1_HAC1_ManualControl"
        known_to: UAV1_HAC1
