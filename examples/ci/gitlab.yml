# For .gitlab-ci.yml. Set STAGING_URL and PASSWORD as CI/CD variables, and QAMESH_IMAGE to
# your build of deploy/Dockerfile's browser target.
stages: [test, report]

default:
  image:
    name: $QAMESH_IMAGE
    entrypoint: [""]

browser tests:
  stage: test
  parallel: 3
  script:
    - >-
      qamesh run flows --base-url "$STAGING_URL" --wait-for /health --secret PASSWORD
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --json "report/$CI_NODE_INDEX/results.json" --data-dir "report/$CI_NODE_INDEX/data"
  artifacts:
    when: always
    paths:
      - report/*/results.json
      - report/*/data/evidence

merge:
  stage: report
  when: always
  script:
    - qamesh merge report/*/results.json --html report/index.html --junit report/junit.xml
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml
