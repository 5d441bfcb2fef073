# These follow one another on the scene of portal_scene_test.go.
login: Sign in
flows:
  - name: Sign in
    steps:
      - Navigate to /w/default/runs?status=fail
      - Enter email 'root@example.com' and password 'not-the-Password1', then press Enter
      - Verify 'The email address or the password is wrong' is shown
      - The Email field has the value 'root@example.com'
      - Type ${PASSWORD} in Password and press Enter
      - The URL is /w/default/runs?status=fail
      - The table has 1 row

  - name: An empty workspace leads to a passing test
    steps:
      - Navigate to /w/default/
      - Click 'Workspace and account'
      - Click the 'Fresh' link
      - Type 'orders.example' in 'Address of your application'
      - Type 'Orders' in 'Some words that the page shows' and press Enter
      - The element with CSS '[role=alert]' contains 'http'
      - Type ${APP} in 'Address of your application' and press Enter
      - The element with CSS '#about' contains 'Passed'
      - Click Overview
      - Verify '100%' is shown

  - name: Diagnose a failure
    steps:
      - Navigate to /w/default/runs
      - Type 'night' in 'Search runs'
      - Select 'Failed' from Status
      - The URL contains status=fail
      - The table has 1 row
      - Click 'Nightly'
      - Verify 'POST /api/save answered 500' is shown
      - The element with CSS '#panel h2' is "Verify 'Saved' is shown"
      - Verify 'Last passing run' is shown
      - Click 'See the network'
      - Click 'POST /api/save'
      - Verify 'the disk is full <img src=x onerror=alert(1)>' is shown
      - Verify 'note=hello' is shown
      - Click the 'Step' link
      - Verify 'Why this element was chosen' is shown
      - The JavaScript "document.querySelector('.shot rect').getAttribute('x')" returns '296'
      - Press the k key
      - Verify 'It is named or labelled "Note"' is shown
      - Press the j key
      - The URL contains step=3
      - Click the 'Video' link
      - Wait until the JavaScript "document.querySelector('video').currentTime > 0 && document.querySelector('video').readyState > 1" is true
      - Click the 'Details' link
      - Click 'HAR'
      - The downloaded file contains '/api/save'
      - Verify there are no console errors

  - name: Accept a picture, and rerun
    steps:
      - Navigate to /w/default/results/${LOOKS}
      - Verify 'Difference' is shown
      - Click 'Accept as the baseline'
      - Verify 'Later runs are compared with this picture' is shown
      - Click 'Open the test'
      - Click 'Save and run'
      - The element with CSS '#about' contains 'Passed'

  - name: Review a heal and a waiting run
    steps:
      - Navigate to /w/default/heals
      - "Verify 'Before: button \"Save\"' is shown"
      - There are 2 elements matching CSS '.shot rect'
      - Click Approve
      - Verify 'No heals to review' is shown
      - Press the g key
      - Press the a key
      - Type 'For once' in Comment
      - Click Approve
      - Verify 'Nothing is waiting' is shown
      - Navigate to /w/default/runs/${WAITING}
      - Verify 'For once' is shown
      - The element with CSS '#about' contains 'Passed'

  - name: Write a test
    steps:
      - Navigate to /w/default/tests/new
      - Type 'Written by hand' in Name
      - Type 'Frobnicate the order' in 'Step 1'
      - Verify 'The step was not understood' is shown
      - Type "Verify 'Orders' is shown" in 'Step 1' and press Enter
      - Verify 'Check text "Orders"' is shown
      - Type 'Navigate to /' in 'Step 2'
      - Press Alt+ArrowUp
      - Click 'Options of step 2'
      - Select 'Never' from the 'Screenshot' dropdown
      - Select 'Fail, but go on' from 'If false'
      - Click 'Add condition'
      - Type 'the Note field is visible' in 'Step 3'
      - Click Save
      - Verify 'the condition has no steps under it' is shown
      - Type 'Clear the Note field' in 'Step 4'
      - Click 'Options of step 3'
      - Click 'Move up'
      - Click 'Add step group'
      - Select 'Write a note' from 'Group of row 5'
      - Type 'note = $${word}' in 'Values of row 5'
      - Click 'Variables and data'
      - Type 'word' in 'Or its own rows' and press Enter
      - Append 'one' to 'Or its own rows' and press Enter
      - Append '"two, three"' to 'Or its own rows'
      - The element with CSS '#preview' contains 'two, three'
      - Audit the page
      - Click 'Save and run'
      - Verify '2 passed' is shown
      - Click 'Open the test'
      - Type 'Renamed' in Name
      - Press Ctrl+S
      - The heading is 'Renamed'
      - Click Revisions
      - "The element with CSS 'del' contains 'name: Written by hand'"
      - Click 'Restore revision 1'
      - The heading is 'Written by hand'

  - name: Paste, remove and go back, and lose no step
    steps:
      - Navigate to /w/default/tests/new
      - Type 'Pasted' in Name
      - >-
        Run the JavaScript "const data = new DataTransfer(); data.setData('text/plain', ['1. Reload the page', '2. If Go is shown:', '   - Click Go', '3. Otherwise:', '   - Wait 1 second', '4. GET /api/save'].join(String.fromCharCode(10)));
        document.querySelector('.words textarea').dispatchEvent(new ClipboardEvent('paste', {clipboardData: data, cancelable: true}))"
      - The 'Step 5' field has the value 'Wait 1 second'
      - Click 'Options of step 2'
      - Click Remove
      - There are 2 elements matching CSS 'li.step'
      - Click Undo
      - Type 'Type $${nothing} in Note' in 'Step 3'
      - Verify 'Nothing here gives' is shown
      - Type 'Click Go' in 'Step 3'
      - Click Save
      - The heading is 'Pasted'
      - Press Enter in 'Step 6'
      - Press the Home key in 'Step 1'
      - Press Enter
      - Type 'Navigate to /' in 'Step 1'
      - Click 'Save and run'
      - "Verify 'Response: 405' is shown"
      - Go back
      - The 'Step 2' field has the value 'Reload the page'
      - The 'Step 7' field has the value 'GET /api/save'
      - Run the JavaScript "document.querySelector('[name=revision]').value = 1"
      - Type 'Mine' in Name and press Enter
      - Click 'Replace theirs' in the dialog
      - The heading is 'Mine'

  - name: Organise, and keep what was typed after an error
    steps:
      - Navigate to /w/default/environments/new
      - Type 'Preview' in Name
      - Click 'Add parameter'
      - Type 'COUNT' in 'Parameter name'
      - Select 'Number' from 'Parameter type'
      - Type 'many' in 'Parameter value' and press Enter
      - Verify 'It must be a number' is shown
      - Type '3' in 'Parameter value' and press Enter
      - The heading is 'Preview'
      - Navigate to /w/default/suites/new
      - Type 'Few' in Name
      - Tick 'Written by hand'
      - Click Save
      - The heading is 'Few'
      - Navigate to /w/default/plans/new
      - Type 'Weekly' in Name
      - Tick 'Few' and tick 'Preview'
      - Click Save
      - The heading is 'Weekly'
      - Navigate to /w/default/schedules/new
      - Type 'Mondays' in Name
      - Select 'Weekly' from Plan
      - Type 'on mondays' in When and press Enter
      - The element with CSS '[aria-invalid]' has the value 'on mondays'
      - Type '0 7 1 7 *' in When and press Enter
      - The heading is 'Mondays'
      - Click More, then click Delete
      - Audit the page
      - Click Delete in the dialog
      - The heading is 'Schedules'
      - Verify 'Mondays' is not shown

  - name: Import files, and export them and code
    steps:
      - Navigate to /w/default/files/import
      - Upload '.imported.feature' to 'Tests and data'
      - Click the Import button
      - Verify '1 made' is shown
      - Click Download in the row for 'tests/.imported.feature'
      - "The downloaded file contains 'Scenario: Imported'"
      - Navigate to /w/default/tests?q=imported
      - Click 'Imported'
      - Click More, then click 'Export as code'
      - Select 'Staging' from Environment
      - Click the Export button
      - Click 'Download the project'
      - Verify 'playwright-ts.zip' was downloaded

  - name: Generate, pick and save
    steps:
      - Navigate to /w/default/generate
      - Click Ticket
      - Upload '.ticket.txt' to 'Or a saved ticket'
      - Select 'Staging' from Environment
      - Click the Generate button
      - Verify '2 tests to review' is shown
      - Verify 'It feels fast' is shown
      - Audit the page
      - Untick css=.proposal:last-child>label>input
      - Click 'Save the picked tests'
      - Verify 'Saved 1 test' is shown
      - The table has 1 row

  - name: Read a load test, and audit a page
    steps:
      - Navigate to /w/default/load-tests
      - Upload '.jmeter.csv' to 'Result files'
      - Type 'p95<100' in Thresholds
      - Click Analyse
      - The element with CSS '#output header' contains 'Fail'
      - Verify 'Requests per second' is shown
      - Audit the page
      - Click the 'Audit' link
      - Type ${APP} in 'Address of the page' and press Enter
      - Verify 'axe:html-has-lang' is shown
      - Audit the page

  - name: Keep the settings
    viewport: { width: 375, height: 812 }
    steps:
      - Navigate to /w/default/
      - Click the 'Menu' button, then click Settings
      - Type '30' in 'Days to keep runs and their evidence' and press Enter
      - Click 'Delete older runs' in the dialog
      - Verify 'Saved' is shown
      - Click Members
      - Type 'ann@example.com' in Email and press Enter
      - The 'Link for setting a password' field contains '/auth/password?token='
      - Click Editor in the row for ann@example.com
      - Click 'Make admin'
      - The row for ann@example.com contains 'Admin'
      - Click 'API keys'
      - Type 'Nightly build' in Name and press Enter
      - The 'Your new key' field is not empty
      - Click Revoke in the row for 'Nightly build'
      - Click Revoke in the dialog
      - Verify 'Revoked' is shown
      - Click Integrations
      - Type 'a-figma-token' in 'Figma token' and press Enter
      - The Disconnect button is visible
      - Click 'Audit log'
      - Type 'revoke' in 'Search entries'
      - The table has 1 row
      - Click 'Workspace and account'
      - Select 'Dark' from Theme
      - Reload the page
      - The JavaScript "getComputedStyle(document.body).backgroundColor" returns 'rgb(19, 20, 24)'
      - Click 'Workspace and account', then click 'Sign out'
      - The heading is 'Sign in to qamesh'
