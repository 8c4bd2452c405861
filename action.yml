name: setwise
description: Reviews a Terraform or OpenTofu plan in one pull request comment for each directory, and gates it
branding:
  icon: git-pull-request
  color: purple

inputs:
  plan:
    description: A saved plan, or its JSON, relative to the directory
    default: tfplan
  directory:
    description: The initialized directory of the configuration
    default: .
  name:
    description: What the comment is called and found by. Set it where one directory has several plans. By default, the directory
    default: ""
  schema:
    description: The output of `terraform providers schema -json`, for a plan that is JSON
    default: ""
  rules:
    description: A rules file
    default: ""
  binary:
    description: The program that reads a saved plan. By default terraform, or else tofu
    default: ""
  address:
    description: Review only these resources or modules, one pattern to a line
    default: ""
  fail-on:
    description: Fail after commenting if the plan has any of these kinds, such as `destroy,warning`
    default: ""
  allow:
    description: Attributes whose changes do not count for `fail-on`, one pattern to a line
    default: ""
  accept:
    description: Resources that may pass `fail-on`, one to a line, such as `widening:aws_iam_policy.admin`
    default: ""
  pull-request:
    description: The number of the pull request. Without one, the review goes only to the job's summary
    default: ${{ github.event.pull_request.number }}
  token:
    description: A token that may write to pull requests
    default: ${{ github.token }}
  author:
    description: The login that the token comments as. No comment of anyone else's is edited
    default: github-actions[bot]

outputs:
  review:
    description: The path of the review, in Markdown
    value: ${{ steps.review.outputs.review }}

runs:
  using: composite
  steps:
    - name: Build setwise, unless it is on PATH
      shell: bash
      run: |
        if ! command -v setwise >/dev/null; then
          cargo install --locked --root "$RUNNER_TEMP/setwise" --path "$GITHUB_ACTION_PATH/crates/setwise-cli"
          echo "$RUNNER_TEMP/setwise/bin" >>"$GITHUB_PATH"
        fi
    - name: Review the plan
      id: review
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/comment"
      env:
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_SCHEMA: ${{ inputs.schema }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_ADDRESS: ${{ inputs.address }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_AUTHOR: ${{ inputs.author }}
        GH_TOKEN: ${{ inputs.token }}
