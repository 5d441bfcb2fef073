before:
  - 'POST /echo with JSON {"team": "QA {random_digits}"}'
  - Remember the response field 'team' as TEAM
after:
  - 'POST /echo with JSON {"gone": "${TEAM}"}'
  - The response field 'gone' contains 'QA '
groups:
  greet:
    parameters: [class]
    steps:
      - Click Greet
      - Answer the prompt with '${class}'
      - Verify 'Hello ${class}' is shown
flows:
  - name: Text
    steps:
      - Verify '$10.99' is shown
      - Verify 'In the shade' is shown
      - Verify 'Secure checkout' is shown
      - Verify 'Faded' is not shown
      - "'Oslo' comes before 'Lima'"
      - The page title starts with 'Offices'
      - The Shipping section contains 'By courier'
      - The manager for Oslo is Dana
      - The page shows 'Nowhere' or 'By card'
      - There are at least 2 'Delete' buttons
      - No error is shown
      - Click 'Save draft'
      - Verify 'Saved' appears
      - Click Change under Billing
      - Verify 'Billing changed' is shown
      - Click the first Change button
      - Verify 'Shipping changed' is shown
    success_criteria: The Undo button is disabled
  - name: Fields
    steps:
      - Type ${TEAM} in First name
      - The 'First name' field has the value '${TEAM}'
      - Type '{today+7}' in Start
      - The Start field has the value '{today+7}'
      - Select 'Large' from the Size dropdown
      - Size is 'Large'
      - Tick Newsletter
      - Newsletter is ticked
      - Type '{uuid}' in 'Quick find' and press Enter
      - Verify 'Found {uuid}' is shown
      - Press Ctrl+A
      - Press Backspace
      - The 'Quick find' field is empty
      - Double-click 'Archive'
      - Verify 'Opened' is shown
      - Scroll to the bottom
      - Screenshot: the form
  - name: Dialogs
    steps:
      - Click Delete in the row for Oslo
      - The dialog says 'Delete it?'
      - Dismiss the dialog
      - The table has 3 rows
      - Click Delete in the row for Oslo and accept the dialog
      - Verify 'Dana' is not shown
      - Verify 'Ben' is shown
      - { use: greet, with: { class: "Ann {random_digits:3}" } }
  - name: Blocks
    steps:
      - Remember Desks as before
      - Click More
      - Desks has gone up by 1
      - { repeat: 2, steps: [Click More] }
      - { repeat: 5, until: Desks is at least 8, steps: [Click More] }
      - { if: "'Nowhere' is shown", then: [Click Missing], else: [Click More] }
      - Click 'Skip tour' if available
      - Soft check: Desks is 9
  - name: Requests
    variables: { odd: 'a "b" & c\d', n: "7" }
    steps:
      - "POST /echo with JSON {\"odd\": \"${odd}\", \"n\": ${n}, \"id\": 12345678901234567891, \"tags\": [\"x\"]}"
      - The response field 'odd' is '${odd}'
      - The response field 'n' is 7
      - The response field 'id' is 12345678901234567891
      - The response field 'tags' contains 'x'
      - The response field 'other' does not exist
      - The response header 'Content-Type' contains 'json'
      - GET /private?q=${odd}
      - The response body contains '${odd}'
      - GET /private without cookies
      - The response status is 4xx
      - The response status is 400 or 401
    after:
      - GET /private
  - name: "It's \"odd\" \\ */ \\u000a ${x} `{y}` \"\"\" %s"
    variables:
      odd: "it's \"q\" \\ \\u000a \\N{DASH} */ /* $${x} `t` {b} \"\"\" %d >> é 😀"
      lines: "one\ntwo\u2028\u202e"
    steps:
      - Type ${odd} in Note
      - Verify '${odd}' is shown
      - Verify the '${odd}' button is not shown
      - Type '${odd} {timestamp} ${lines}' in Note
      - The Note field has the value '${odd} {timestamp} ${lines}'
      - Type '*/ \u000a "x" \' in Note
      - Verify '*/ \u000a "x"' is shown
