from tieout.importers.importer import Importer

IMPORTER = Importer("ai-trader", "", lambda path: False, lambda trace: ())
