"""Where Hermes keeps the identity behind a turn. A missing name leaves a sender unidentified, never the owner."""

from . import Seam

SESSION_VALUE = Seam("gateway.session_context", "get_session_env")
PROFILE_SECRETS = Seam("agent.secret_scope", "current_secret_scope")
WRITE_ORIGIN = Seam("tools.skill_provenance", "get_current_write_origin")
PAIRINGS = Seam("gateway.pairing", "PairingStore")

# AIAgent's method that runs a turn, and the attributes that a gateway gives the agent.
TURN_METHOD = "run_conversation"
AGENT_SENDER, AGENT_CHAT, AGENT_CHAT_TYPE, AGENT_PARENT = "_user_id", "_chat_id", "_chat_type", "_parent_session_id"
REVIEW_ORIGIN = "background_review"
GATEWAY_MODULE, GATEWAY_REFERENCE = "gateway.run", "_gateway_runner_ref"
