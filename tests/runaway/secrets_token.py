# expect: stop
import secrets

print(len(secrets.token_bytes(10**11)))
