"""The tests run with the server's own settings, which must be made before torch is imported."""

from explorer.serve.process import prepare

prepare()
