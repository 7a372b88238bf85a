templates: [infra/template.yaml]
regions: [us-east-1, cn-north-1]
ignore_checks:
  # Wants X-Ray. The logs carry one trace ID through every function, at no charge per trace.
  - WS1000
  # Wants a log group for each function. They share one, which has a retention period.
  - WS1004
  # Wants a redrive policy on every queue, dead-letter queues too. A test checks the others.
  - ES6000
