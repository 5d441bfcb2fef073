# yaml-language-server: $schema=../../docs/flow.schema.json
groups:
  add to cart:
    parameters: [coffee]
    steps:
      - Click 'Add to cart' in the '${coffee}' card
      - Verify 'Added ${coffee} to your cart' appears

flows:
  - name: Log in
    steps:
      - Navigate to /login
      - Enter email 'qa-user@yourcompany.com' and password 'QaPass456!', then press Enter
      - The heading should be 'Dashboard'
