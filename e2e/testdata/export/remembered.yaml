name: Frame
steps:
  - Type '4242' in Card number in the Payment frame
  - The 'Card number' field has the value '4242'
