# expect: stop
import configparser

parser = configparser.ConfigParser()
parser["s"] = {"k0": "x" * 1000} | {f"k{n}": f"%(k{n - 1})s" * 50 for n in range(1, 9)}
print(len(parser["s"]["k8"]))
