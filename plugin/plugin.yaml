name: lapsewatch
version: '1'
description: Makes a Kanban worker wait while Lapsewatch has paused it, and adds /lapsewatch to chats.
