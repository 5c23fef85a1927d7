name: lapsewatch
version: '0.2.0'
description: Makes a Kanban worker wait while Lapsewatch has paused it, and adds /lapsewatch to chats.
