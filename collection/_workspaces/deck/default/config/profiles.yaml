# The core's versions of these two climb to "deploy", which this ladder lacks.
profiles:
  autonomous:
    values: { gate_level: build, plan_approval: threshold, push_policy: draft, question_budget: 1 }
  hotfix:
    values: { gate_level: build, push_policy: review, requirement_link: required, doc_sync: "off", question_budget: 2 }
