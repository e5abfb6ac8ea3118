# Include this in .gitlab-ci.yml, or copy it there. Set the variable CUDALINT_URL to the git URL that you take cudalint
# from, and CUDALINT_REF to a commit, tag or branch.
cudalint:
  image: python:3.12-bookworm
  script:
    - source=$(mktemp -d)
    - git init --quiet "$source"
    - git -C "$source" fetch --quiet --depth 1 "$CUDALINT_URL" "${CUDALINT_REF:-HEAD}"
    - git -C "$source" checkout --quiet FETCH_HEAD
    - '"$source/packaging/ci/check"'
  cache:
    key: cudalint
    paths: [.cudalint-cache]
    when: always
  artifacts:
    when: always
    paths: [cudalint-reports]
    reports:
      codequality: cudalint-reports/code-quality.json
      junit: cudalint-reports/junit.xml
