- name: Confirm a sign-up by its link
  steps:
    - Navigate to /signup
    - Type {unique_email} in the Email field
    - Type 'Roast&Brew42' in the Password field and press Enter
    - Wait for an email to {unique_email} with the subject 'Confirm your Fernhill account'
    - The email contains 'Welcome to Fernhill'
    - Follow the 'Confirm my address' link in the email
    - The page shows 'Welcome, {unique_email}'

- name: Confirm a sign-up by its code
  steps:
    - Navigate to /signup
    - Type {unique_email} in the Email field
    - Type 'Roast&Brew42' in the Password field and press Enter
    - Type the code from the email in the Code field and press Enter
    - Verify the URL is /dashboard
