from tieout.importers.importer import Importer

IMPORTER = Importer("micro-cap", "", lambda path: False, lambda trace: ())
