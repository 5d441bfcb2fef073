# yaml-language-server: $schema=../../docs/flow.schema.json
name: Buy ${coffee}
tags: [cart]
data: coffees.csv
steps:
  - use: shared.yaml#add to cart
    with:
      coffee: ${coffee}
  - Open the Cart
  - Soft check: the total is ${price}
  - repeat: 5
    until: there is no Remove button
    steps:
      - Click the first Remove button
