- name: Sign up
  steps:
    - Go to the home page
    - Click 'Sign up' in the navigation
    - Type 'ada-{timestamp}@example.com' in the Email field
    - Type 'Roast&Brew42' in the Password field and press Enter
    - Verify the URL is /dashboard
    - I should see 'No orders yet'
  success_criteria: The page shows 'Welcome, ada-{timestamp}@example.com'

- name: Log in after a wrong password
  steps:
    - Navigate to /login
    - Enter email 'qa-user@yourcompany.com' and password 'not-my-Password1'
    - Click the 'Sign In' button
    - Verify 'Wrong email or password' is shown
    - Fill in Password with 'QaPass456!', tick Remember me and click Sign In
    - The heading should be 'Dashboard'
    - The Recent orders table has 3 rows
    - "The row for '#1042' contains 'Shipped'"
    - Click 'Log out'
    - There should be no Settings link

- name: Settings survive a reload
  steps:
    - Navigate to /login
    - Enter email 'qa-user@yourcompany.com' and password 'QaPass456!', then press Enter
    - Click Settings
    - Set Display name to 'Ada Lovelace'
    - Select 'Espresso' from the Grind dropdown
    - Tick 'Weekly newsletter' and untick 'Order updates'
    - Click 'Save changes'
    - Verify 'Settings saved' appears
    - Reload the page
    - The Display name field has the value 'Ada Lovelace'
    - Verify Grind is 'Espresso'
    - Verify 'Weekly newsletter' is ticked and 'Order updates' is not ticked
