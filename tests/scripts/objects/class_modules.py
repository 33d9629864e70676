import argparse
import collections
import configparser
import decimal
import json
from xml.etree import ElementTree


class Moved:
    __module__ = "elsewhere"


print(Moved, Moved.__module__, ExceptionGroup, ExceptionGroup.__module__)
print(collections.Counter, collections.OrderedDict, collections.ChainMap, collections.defaultdict)
print(argparse.HelpFormatter, configparser.NoSectionError, type(decimal.Decimal(1).as_tuple()), ElementTree.ParseError)
print(json.JSONEncoder, json.JSONDecoder, json.encoder.JSONEncoder is json.JSONEncoder)
