import fractions

print(fractions.gcd(4, -6))
