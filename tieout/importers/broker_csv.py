from tieout.importers.importer import Importer

IMPORTER = Importer("csv", "", lambda path: False, lambda trace: ())
