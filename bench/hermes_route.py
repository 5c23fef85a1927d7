"""Serves Hermes's own Kanban dashboard routes on a free loopback port, and prints the port."""

import socket

import uvicorn
from fastapi import FastAPI
from plugins.kanban.dashboard.plugin_api import router

app = FastAPI()
app.include_router(router)
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])
