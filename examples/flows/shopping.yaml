- name: Fill a cart
  steps:
    - Navigate to /
    - Click 'Add to cart' in the Morning Ember card
    - Verify 'Added Morning Ember to your cart' appears
    - Type 'dark' in the Search field
    - Verify 'Morning Ember' is not in the list
    - Click the 'Add to cart' button next to 'Midnight Oil'
    - Open the Cart
    - Verify the total is $30.50
    - Click Remove in the row for Morning Ember
    - The table has 1 row

- name: Upgrade reaches checkout
  steps:
    - Navigate to /login
    - Enter email 'qa-user@yourcompany.com' and password 'QaPass456!', then press Enter
    - Click Billing
    - The Current plan section shows 'Starter'
    - Click Upgrade, then click 'Choose Pro'
    - Verify the 'Card number' field is visible and the Pay button is enabled
    - "Screenshot: the checkout, before paying"
  success_criteria: The page shows '$29.00 a month'

- name: Menu on a phone
  viewport: { width: 375, height: 812 }
  steps:
    - Navigate to /
    - Verify the 'Log in' link is not visible
    - Tap the hamburger menu
    - Verify the 'Log in' link is visible
    - Tap 'Log in'
    - The URL should end with /login
